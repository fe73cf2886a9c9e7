"""Static completion scripts, so that a Tab press starts no Python. `make completions` runs this."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

import typer

from revisit_tools.cli.help import HELP_FLAGS
from revisit_tools.cli.main import BARE_NAMES, build_app
from revisit_tools.models import MODELS
from revisit_tools.sources.formats import FORMATS
from revisit_tools.sources.reading.profiles import BROWSERS
from revisit_tools.tasks import TASKS

_NOTICE = "# Made from --help by `make completions`; do not edit."
_NAMES = " ".join(("revisit", *BARE_NAMES))
_WORDS = {"MODEL": list(MODELS), "TASK": list(TASKS), "SOURCE": list(BROWSERS)}
_PATHS = ("FILE", "KEYFILE", "DIR", "STORE", "SOURCE")


class Slot(NamedTuple):
    """An option, or a command's arguments, which have no flags."""

    flags: list[str]
    value: str  # as --help names it; empty for a switch
    about: str

    @property
    def words(self) -> str:
        if "--format" in self.flags:
            return " ".join(FORMATS)
        return " ".join(
            self.value.split("|")
            if "|" in self.value or self.value.islower()
            else _WORDS.get(self.value, ())
        )

    @property
    def takes_paths(self) -> bool:
        return self.value in _PATHS


class Described(NamedTuple):
    name: str
    about: str
    options: list[Slot]
    arguments: Slot


def describe_commands() -> Iterator[Described]:
    group: Any = typer.main.get_command(build_app())
    for name, command in group.commands.items():
        context = typer.Context(command, help_option_names=HELP_FLAGS)
        options = [
            Slot(re.findall(r"(?<!\S)-[\w-]+", term), _value_of(term), _first_sentence(about))
            for term, about in command.rows(context, "option")
        ]
        values = [_value_of(term) for term, _ in command.rows(context, "argument")]
        about = _first_sentence(command.get_short_help_str())
        yield Described(name, about, options, Slot([], "".join(values[:1]), ""))


def _value_of(term: str) -> str:
    last = term.split()[-1]
    return "" if last.startswith("-") else last


def _first_sentence(text: str) -> str:
    return re.split(r"\.(?: |$)", text)[0]


def bash(commands: list[Described]) -> Iterator[str]:
    def offer(slot: Slot) -> str:
        return f"words={quote(slot.words)}{' paths=1' * slot.takes_paths}"

    yield _NOTICE
    yield "_revisit() {"
    yield "  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}"
    yield "  local command=${COMP_WORDS[0]##*/} words='' paths=''"
    yield "  [[ $word == = ]] && word='' # bash cuts --flag=value in three"
    yield "  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}"
    yield "  [[ $command == revisit ]] && ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}"
    yield '  case "$command $before $word" in'
    yield "    'revisit '*' -'*) words='--help --version' ;;"
    yield f"    'revisit '*) words='{' '.join(each.name for each in commands)}' ;;"
    for name, _, options, arguments in commands:
        for slot in (slot for slot in options if slot.value):
            patterns = " | ".join(f"'{name} {flag} '*" for flag in slot.flags)
            yield f"    {patterns}) {offer(slot)} ;;"
        flags = " ".join(flag for slot in options for flag in slot.flags)
        yield f"    '{name} '*' -'*) words='{flags}' ;;"
        yield f"    '{name} '*) {offer(arguments)} ;;"
    yield "  esac"
    yield '  local listed=${word%"${word##*,}"} # all but the last of a comma list'
    yield "  # shellcheck disable=SC2207 # the words hold no spaces"
    yield '  COMPREPLY=($(compgen -P "$listed" -W "$words" -- "${word##*,}"))'
    yield "  if [[ $paths ]]; then"
    yield "    compopt -o filenames 2>/dev/null"
    yield '    while IFS= read -r paths; do COMPREPLY+=("$paths"); done < <(compgen -f -- "$word")'
    yield "  fi"
    yield "}"
    yield f"complete -F _revisit {_NAMES}"


def zsh(commands: list[Described]) -> Iterator[str]:
    def action(slot: Slot) -> str:
        if slot.takes_paths:
            return (
                f'_alternative "words:name:({slot.words})" files:file:_files'.replace(":", r"\:")
                if slot.words
                else "_files"
            )
        return f"({slot.words})" if slot.words else " "

    yield f"#compdef {_NAMES}"
    yield _NOTICE
    yield "local command=$service"
    yield "if [[ $command == revisit ]]; then"
    yield "  if ((CURRENT == 2)); then"
    yield "    local -a commands=("
    yield from (f"      {quote(f'{each.name}:{each.about}')}" for each in commands)
    yield "    )"
    yield "    _describe command commands"
    yield "    return"
    yield "  fi"
    yield "  command=$words[2]"
    yield "  shift words"
    yield "  ((CURRENT--))"
    yield "fi"
    yield "case $command in"
    for name, _, options, arguments in commands:
        yield f"  {name}) _arguments -S \\"
        for slot in options:
            about = re.sub(r"[\[\]:]", r"\\\g<0>", slot.about)
            for flag in slot.flags:
                value = f":{slot.value.lower()}:{action(slot)}" if slot.value else ""
                joined = "=" * (bool(value) and flag.startswith("--"))
                yield f"    {quote(f'*{flag}{joined}[{about}]{value}')} \\"
        yield f"    {quote(f'*:argument:{action(arguments)}')} ;;"
    yield "esac"


def fish(commands: list[Described]) -> Iterator[str]:
    def values(slot: Slot) -> str:
        return (" -F" if slot.takes_paths else " -f") + f" -a '{slot.words}'" * bool(slot.words)

    def described(text: str) -> str:
        return '-d "' + re.sub(r'[\\"$]', r"\\\g<0>", text) + '"'

    yield _NOTICE
    for name, about, options, arguments in commands:
        yield f"complete -c revisit -n __fish_use_subcommand -f -a {name} {described(about)}"
        owners = [f"-c revisit -n 'test (commandline -opc)[2] = {name} 2>/dev/null'"]
        for owner in owners + [f"-c {name}"] * (name in BARE_NAMES):
            yield f"complete {owner}{values(arguments)}"
            for slot in options:
                flags = " ".join(
                    f"-{'l' if f[1] == '-' else 's'} {f.lstrip('-')}" for f in slot.flags
                )
                value = f" -r{values(slot)}" if slot.value else ""
                yield f"complete {owner} {flags}{value} {described(slot.about)}"


def scripts() -> dict[str, str]:
    """By file name."""
    commands = list(describe_commands())
    shells = {"revisit.bash": bash, "_revisit": zsh, "revisit.fish": fish}
    return {name: "\n".join(shell(commands)) + "\n" for name, shell in shells.items()}


if __name__ == "__main__":
    for file_name, script in scripts().items():
        Path(sys.argv[1], file_name).write_text(script, "utf-8")
