"""Refuse an option that is given two values. Typer would silently keep only the last."""

from copy import copy
from typing import Any

from aanspark.base.errors import InputError


def refuse_repeated_options(command: Any, arguments: list[str], parent: Any) -> None:
    """Raise `InputError` if `arguments` give different values to an option that takes one.

    `command` is a Typer command or group, and `parent` is the context of the group that holds it.
    Options that are declared as lists may be repeated.
    """
    if hasattr(command, "commands"):
        if arguments and (subcommand := command.commands.get(arguments[0])):
            refuse_repeated_options(subcommand, arguments[1:], parent)
        return
    # Parse the arguments with a copy of the command whose options collect all of their values.
    collecting = copy(command)
    collecting.params = [copy(parameter) for parameter in command.params]
    single_options = [
        parameter
        for parameter in collecting.params
        if parameter.param_type_name == "option" and not parameter.multiple
    ]
    for option in single_options:
        option.multiple = True
    # Other faults in the arguments are left for the real parse to report.
    context = command.context_class(collecting, parent=parent, resilient_parsing=True)
    values_of, _, _ = collecting.make_parser(context).parse_args(list(arguments))
    for option in single_options:
        values = list(dict.fromkeys(values_of.get(option.name, ())))
        if len(values) > 1:
            raise InputError(_conflict(option, values))


def _conflict(option: Any, values: list[Any]) -> str:
    # `shown` hides any password in an address. It is imported late because it needs Arrow, which
    # would slow every command's start.
    from aanspark.base.files.addresses import shown

    if option.is_flag:
        return f"{option.opts[0]} and {option.secondary_opts[0]} are both given. Remove one."
    listed = " and ".join(repr(shown(value)) for value in values)
    return f"{option.opts[0]} takes one value, but is given {listed}. Keep one of them."
