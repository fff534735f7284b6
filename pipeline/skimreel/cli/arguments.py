"""From tables of options to the arguments of a command."""

import argparse
from collections.abc import Callable, Collection
from typing import Any

from skimreel.options import Table


def describe(
    parser: argparse.ArgumentParser, run: Callable[..., None], usage: str, *examples: str
) -> None:
    parser.usage = f"%(prog)s {usage}"
    parser.epilog = "\n  ".join(["examples:", *examples])
    parser.formatter_class, parser.allow_abbrev = argparse.RawDescriptionHelpFormatter, False
    parser.set_defaults(run=run)


def add_options(
    parser: argparse.ArgumentParser, *tables: type[Table], without: Collection[str] = ()
) -> dict[str, Any]:
    """`without` names options and groups to leave out. Gives the groups, by name."""
    groups: dict[str, Any] = {}
    for table in tables:
        for (name, option), field in zip(
            table.options().items(), table.model_fields.values(), strict=True
        ):
            if option.group in ("file", *without) or name in without:
                continue
            is_repeatable = field.default == ()
            note = "; repeatable" if is_repeatable else ""
            if field.default and not field.is_required():
                note = f" (default: {field.default})"
            kind: dict[str, Any] = {"action": "store_true"}
            if option.placeholder:
                kind = {
                    "action": "append" if is_repeatable else "store",
                    "metavar": option.placeholder,
                }
            if option.group not in groups:
                groups[option.group] = parser.add_argument_group(option.group)
            groups[option.group].add_argument(
                f"--{name.replace('_', '-')}",
                default=None,
                help=(option.help + note).replace("%", "%%"),
                **kind,
            )
    if any(hasattr(table, "gather") for table in tables):
        groups["analysis"].add_argument("--config", metavar="FILE.toml", help="a file of settings")
    return groups
