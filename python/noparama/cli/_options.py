"""The options of each command. A flag and a configuration key have one name and one meaning."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeAlias

import noparama
from noparama import _checks
from noparama.cli import _values as kinds
from noparama.cli._values import Kind, parse_toml

Options: TypeAlias = dict[str, Any]
_Group: TypeAlias = dict[str, tuple[Kind, str]]

_CONFIG_BYTES = 64_000_000

MODELLING: _Group = {
    "model": (kinds.MODEL, "auto, gaussian, regression, line, ..., or a TOML table"),
    "prior": (kinds.PRIOR, "dirichlet_process, pitman_yor, finite_mixture, or a TOML table"),
    "burn": (kinds.INTEGER, "sweeps before the first draw (500)"),
    "thin": (kinds.INTEGER, "sweeps per draw (1)"),
    "chains": (kinds.INTEGER, "independent chains (4)"),
    "seed": (kinds.INTEGER, "makes the run repeatable"),
    "init": (kinds.INIT, "start from random labels over K clusters"),
    "truth": (kinds.TRUTH, "name or position of the true labels, which are only used for scores"),
}
SAMPLING: _Group = {
    "draws": (kinds.INTEGER, "draws per chain (1000)"),
    "threads": (kinds.INTEGER, "the default is every processor"),
    "max_seconds": (kinds.NUMBER, "time budget of a run"),
    "progress": (kinds.SWITCH, "a progress bar; the default is on a terminal only"),
}
_SAMPLER: _Group = {"sampler": (kinds.SAMPLER, "auto, algorithm8, triadic, ..., or a TOML table")}
_REFERENCE: _Group = {"reference": (kinds.PATH, "the points of the template model")}
_EXECUTOR: _Group = {
    "executor": (kinds.EXECUTOR, "run on N local processes, or on the Dask scheduler at ADDRESS")
}
_CHECKPOINT: _Group = {"checkpoint": (kinds.PATH, "keep saving the fit here during the run")}
_READING: _Group = {
    "encoding": (kinds.TEXT, "of a text file, such as cp1252 or utf-16 (UTF-8)"),
    "separator": (kinds.SEPARATOR, "between cells; 'tab' for a tab, ' ' for any blanks"),
    "decimal": (kinds.TEXT, "the decimal mark: . or ,"),
    "header": (kinds.SWITCH, "whether the first row holds the column names"),
    "text": (kinds.COLUMNS, "columns to keep as categories though they hold numbers"),
}
_QUIET: _Group = {"quiet": (kinds.SWITCH, "print no summary")}
_OUTPUTS: _Group = {
    "save": (kinds.PATH, "write the fit, for show, extend and noparama.load"),
    "labels": (kinds.PATH, "write each row's cluster as CSV"),
    "clusters": (kinds.PATH, "write the cluster table as CSV"),
    "json": (kinds.PATH, "write the summary and the labels as JSON"),
    "plot": (kinds.PATH, "draw the fit to a .png, .svg or .pdf file"),
    **_QUIET,
}
_DATA: _Group = {"data": (kinds.PATH, "a text, .npy or Parquet file")}
_FIT: _Group = {"fit": (kinds.PATH, "a saved fit or a checkpoint")}
_COMPARING: _Group = {
    "datasets": (kinds.PATHS, "files, or folders of them"),
    "samplers": (kinds.SAMPLERS, "those to compare"),
    "repeats": (kinds.INTEGER, "runs of each sampler on each data set (1)"),
    "out": (kinds.FOLDER, "write each result as it comes; a rerun skips what is done"),
    "plot": (kinds.PATH, "draw violin plots to a .png, .svg or .pdf file"),
}
_ORIGINAL: _Group = {
    "sweeps": (kinds.INTEGER, "sweeps per chain, of which a third are burn-in (2000)"),
    "model": (kinds.MODEL, "regression (the default), clustering, angular or points3d"),
    "output": (kinds.FOLDER, "where the result folders go (output)"),
}
_LETTERS = {"data": "-d", "sampler": "-a", "sweeps": "-T", "model": "-c", "reference": "-r"}
_RUNNING = SAMPLING | _EXECUTOR | _CHECKPOINT | _OUTPUTS
_RUN = _DATA | _SAMPLER | MODELLING | _REFERENCE | _RUNNING | _READING


class _Command(NamedTuple):
    """The first option is given without a flag, except in the original's form."""

    purpose: str
    options: _Group
    required: tuple[str, ...]


_COMMANDS = {
    "run": _Command("Fit a mixture to a file.", _RUN, ("data",)),
    "extend": _Command("Add draws to a saved fit.", _FIT | _RUNNING, ("fit",)),
    "show": _Command("Print a saved fit, and write its results.", _FIT | _OUTPUTS, ("fit",)),
    "compare": _Command(
        "Run several samplers over several data sets.",
        _COMPARING | MODELLING | _REFERENCE | SAMPLING | _EXECUTOR | _READING | _QUIET,
        ("datasets", "samplers"),
    ),
    "original": _Command(
        "Without a command, this takes the options and writes the files of the original\n"
        "noparama program.",
        _DATA | _SAMPLER | _ORIGINAL | _RUN | _ORIGINAL,
        ("data", "sampler"),
    ),
}
_NAMED = [name for name in _COMMANDS if name != "original"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}\n{self.format_usage()}See: {self.prog} --help")


def parse(arguments: list[str]) -> tuple[str, Options]:
    """The command, and the options that the flags or the configuration state, checked and built."""
    name = "original"
    if arguments and not arguments[0].startswith("-"):
        name, *arguments = arguments
        if name not in _NAMED:
            raise _checks.unknown("command", name, _NAMED)
    command, parser = _COMMANDS[name], _parser(name)
    if name == "original" and not arguments:
        parser.error("give a command, as in: noparama run FILE")
    parsed, unknown = parser.parse_known_args(arguments)
    if unknown and unknown[0].startswith("-"):
        flags = map(_flag, [*command.options, "config"])
        raise _checks.unknown("option", unknown[0].partition("=")[0], flags)
    if unknown:
        parser.error(f"unexpected arguments: {' '.join(unknown)}")

    given = {key: value for key, value in vars(parsed).items() if value not in (None, [])}
    stated: dict[str, tuple[object, Path]] = {}
    if config := given.pop("config", None):
        stated = {key: (v, config.parent) for key, v in _read_config(config, command).items()}
    stated |= {key: (command.options[key][0].from_flag(v), Path()) for key, v in given.items()}
    options = {key: command.options[key][0].checked(key, *pair) for key, pair in stated.items()}
    if missing := [key for key in command.required if key not in options]:
        parser.error(f"missing: {', '.join(missing)}")
    return name, options | ({"config": config} if config else {})


def _read_config(path: Path, command: _Command) -> Options:
    with path.open("rb") as stream:
        content = stream.read(_CONFIG_BYTES + 1)
    if len(content) > _CONFIG_BYTES:
        raise ValueError(
            f"{path} is over {_CONFIG_BYTES // 10**6} MB, too much for a configuration"
        )
    try:
        config = parse_toml(content.decode("utf-8-sig"), path)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text, as TOML must be") from None
    for key in config:
        if key not in command.options:
            raise ValueError(f"{path}: {_checks.unknown('key', key, command.options)}")
    return config


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parser(name: str) -> _Parser:
    command = _COMMANDS[name]
    parser = _Parser(f"noparama {name}", description=command.purpose, allow_abbrev=False)
    options = dict(command.options)
    if name == "original":
        parser.prog = "noparama"
        parser.usage = (
            f"noparama {{{','.join(_NAMED)}}} ...\n"
            "       noparama -d FILE -a SAMPLER [-T SWEEPS] [-c MODE] [-r FILE] [options]"
        )
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        listed = "".join(f"  {other:9}{_COMMANDS[other].purpose}\n" for other in _NAMED)
        parser.description = (
            f"Bayesian nonparametric mixtures.\n\ncommands:\n{listed}\n{command.purpose}"
        )
        parser.add_argument(
            "--version", action="version", version=f"noparama {noparama.__version__}"
        )
    else:
        kind, purpose = options.pop(first := next(iter(options)))
        parser.add_argument(first, nargs=kind.flag.get("nargs", "?"), help=purpose)
        parser.usage = f"{parser.prog} {first} [options]"
    for key, (kind, purpose) in options.items():
        letter = [_LETTERS[key]] if name == "original" and key in _LETTERS else []
        how = {"action": argparse.BooleanOptionalAction} if kind is kinds.SWITCH else kind.flag
        parser.add_argument(*letter, _flag(key), help=purpose, **how)
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="TOML with any of these options; flags override"
    )
    return parser
