"""The entry points, and the one place where failures become messages and exit statuses."""

import argparse
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import NoReturn

from skimreel.cli.terminal import say
from skimreel.errors import SkimreelError, SkimreelWarning, UsageError
from skimreel.version import __version__

_COMMANDS = ("summarize", "annotate", "search", "map", "evaluate", "train", "sample")
_FAILED, _WRONG_USAGE, _INTERRUPTED = 1, 2, 130
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def skimreel() -> NoReturn:
    _run(_parser_of_all_commands)


def summarize_alone() -> NoReturn:
    _run(_parser_of_summarize)


def _parser_of_all_commands() -> _Parser:
    parser = _Parser(
        prog="skimreel", description="Watch and listen to a video, and find its highlights."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"skimreel.cli.{name}")
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    return parser


def _parser_of_summarize() -> _Parser:
    from skimreel.cli import summarize

    parser = _Parser(prog="summarize", description=summarize.__doc__)
    summarize.configure(parser)
    return parser


def _run(make_parser: Callable[[], _Parser]) -> NoReturn:
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    warnings.simplefilter("always", SkimreelWarning)
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}", sys.stderr)
    try:
        parser = make_parser()  # here, because its imports last long enough to be interrupted
        parser.add_argument("--version", action="version", version=f"skimreel {__version__}")
        arguments = vars(parser.parse_args())
        arguments.pop("run")(**arguments)
    except SkimreelError as error:
        say(f"error: {error}", sys.stderr)
        sys.exit(_WRONG_USAGE if isinstance(error, UsageError) else _FAILED)
    except KeyboardInterrupt:
        say("interrupted", sys.stderr)
        sys.exit(_INTERRUPTED)
    sys.exit(0)


def _interrupt(*_: object) -> NoReturn:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second one must not break off the cleaning up
    raise KeyboardInterrupt
