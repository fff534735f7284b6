import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import skimreel
from skimreel.records import Event, Keyframe, Label
from tests.footage import BIT_WIDTH, BITS, BITS_LEFT
from tests.jobs import edited
from tests.playback import play

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
QUOTE = '</script><img src=x onerror="document.title=1"> $title'
SHOWN_NUMBER = f"""(video) => {{
    const pen = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
    pen.drawImage(video, 0, 0);
    const x = (n) => {BITS_LEFT} + (n + 0.5) * {BIT_WIDTH};
    const bit = (n) => pen.getImageData(x(n), 4, 1, 1).data[1] > 75;
    return [...Array({BITS}).keys()].reduce((number, n) => number + (bit(n) << n), 0);
}}"""
SEEK = """(video, time) => new Promise((shown) => {
    video.requestVideoFrameCallback(shown);
    video.currentTime = time;
})"""

pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on PATH"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--allow-file-access-from-files"]
        )


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.on("console", lambda message: page.problems.append(message.text))
    page.on(
        "request",
        lambda r: r.url.startswith(("file:", "data:", "blob:")) or page.problems.append(r.url),
    )
    yield page
    page.close()


@pytest.fixture
def source(video, analysis, page):
    source = video.rename('a #1 "<b>" 100%.mp4')
    events = [
        Event(
            start=start,
            end=start + 1,
            score=0.5,
            layers=["audio"],
            labels=[Label(name=name, score=1)],
            quote=QUOTE,
        )
        for start, name in ((1, "dog"), (4, "music"), (7, "dog"))
    ]
    keyframes = [Keyframe(time=event.start + 0.5, score=0.5) for event in events]
    named = analysis.source.model_copy(update={"name": source.name})
    mine = analysis.model_copy(update={"events": events, "keyframes": keyframes, "source": named})
    skimreel.summarize(
        source,
        from_=edited(mine, [(1, 2), (7, 8), (10, 11)]),
        report="pages/r.html",
        events="a.json",
    )
    page.goto(Path("pages/r.html").absolute().as_uri())
    return source


def place_of(page, seconds):
    """On the timeline's row of spans."""
    box = page.locator("#timeline").bounding_box()
    return box["x"] + 66 + (box["width"] - 66) * seconds / 12, box["y"] + 32


def video_time(page):
    return page.evaluate("document.querySelector('video').currentTime")


def test_seek_filter_edit_download_and_render_the_edit(page, source):
    page.wait_for_function("() => document.querySelector('video').readyState > 1")
    page.mouse.click(*place_of(page, 4.5))
    assert video_time(page) == pytest.approx(4.5, abs=0.05)
    page.keyboard.press("a")

    page.select_option("#filter", "dog")
    expect(page.locator(".card:visible")).to_have_count(2)
    page.get_by_label("Show where viewers look").check()
    expect(page.locator(".card .gaze").first).to_be_visible()

    page.get_by_role("button", name="Drop").first.click()
    page.get_by_label("End", exact=True).nth(1).fill("0:08,4")
    page.keyboard.press("Tab")
    page.mouse.move(*place_of(page, 10))
    page.mouse.down()
    page.mouse.move(*place_of(page, 9.2), steps=4)
    page.mouse.up()
    page.get_by_role("button", name="Drop").first.click()
    page.get_by_role("button", name="Undo").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as("edit.json")

    mine = skimreel.summarize(source, from_="edit.json", out="reel.mp4")
    assert play(Path("reel.mp4")).numbers == [*range(100, 125), *range(175, 210), *range(230, 275)]
    assert edited(mine, []) == edited(skimreel.Analysis.load("a.json"), [])
    assert page.problems == []


def test_play_summary_skips_through_the_source_and_stops(page, source):
    page.evaluate("""() => {
        const video = document.querySelector("video");
        video.muted = true;
        window.landings = [];
        video.addEventListener("seeked", () => landings.push(Math.floor(video.currentTime)));
    }""")
    page.get_by_role("button", name="Play summary").click()
    page.wait_for_function("() => landings.length == 3 && document.querySelector('video').paused")
    assert page.evaluate("landings") == [1, 7, 10]
    assert video_time(page) == pytest.approx(11, abs=0.4)


def test_text_stays_text_and_a_narrow_screen_does_not_scroll_sideways(page, source):
    expect(page.locator("h1")).to_have_text(source.name)
    expect(page.locator(".card q").first).to_have_text(QUOTE)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.problems == []


def test_without_its_video_the_page_says_so_and_still_works(page, source):
    source.unlink()
    page.reload()
    expect(page.get_by_text("cannot find or cannot play")).to_be_visible()
    page.locator(".card").nth(1).click()
    page.get_by_role("button", name="Add a span here").click()
    expect(page.locator("#spans li")).to_have_count(4)


def test_chromium_shows_the_right_frames_of_a_spliced_reel(page, video, analysis):
    skimreel.summarize(video, from_=edited(analysis, [(0.6, 3.4), (9.2, 11.6)]), out="reel.mp4")
    numbers = [*range(15, 85), *range(230, 290)]
    Path("player.html").write_text('<video src="reel.mp4" muted></video>')
    page.goto(Path("player.html").absolute().as_uri())
    player = page.locator("video")
    player.evaluate("(v) => { v.playbackRate = 4; v.play() }")
    page.wait_for_function("() => document.querySelector('video').ended")
    for place in (129, 3, 10, 75, 40, 69, 70, 100):
        player.evaluate(
            SEEK,
            (place + 0.5) / 25,
        )
        assert player.evaluate(SHOWN_NUMBER) == numbers[place]
    assert player.evaluate("(v) => v.error") is None
