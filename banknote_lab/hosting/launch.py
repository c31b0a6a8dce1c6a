"""Starting the app, with the user's own Streamlit configuration above the app's."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from streamlit.web import cli

from banknote_lab.paths import APP_FOLDER

_VARIANTS = ("theme.light.", "theme.dark.")


def _flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each option's full name, and its value as Streamlit's command takes it."""
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, json.dumps(value) if isinstance(value, list) else value


def _options_in(folder: Path) -> dict[str, Any]:
    try:
        text = (folder / ".streamlit" / "config.toml").read_text(encoding="utf-8")
        return dict(_flatten(tomllib.loads(text)))
    except (OSError, ValueError):  # Streamlit reads the file too, and reports what is wrong.
        return {}


def _users_choices() -> dict[str, Any]:
    """What the home folder, and above it the working folder, say of options that the app sets."""
    theirs = _options_in(Path.home())
    if not Path.cwd().samefile(APP_FOLDER):
        theirs |= _options_in(Path.cwd())
    ours, choices = _options_in(APP_FOLDER), {}
    for option in ours:
        name = option.split(".")[-1]
        if option in theirs:
            choices[option] = theirs[option]
        # Our light and dark colours would hide those of their one theme, and its base.
        elif option.startswith(_VARIANTS) and f"theme.{name}" in theirs:
            choices[option] = ""
        elif option.startswith(_VARIANTS) and "theme.base" in theirs:
            choices[option] = ours.get(f"theme.{theirs['theme.base']}.{name}", "")
    return choices


def start_app(streamlit_options: list[str]) -> None:
    # Streamlit ranks the file beside the script above the user's files. As defaults of its
    # command, their choices rank above that file, and still below variables and flags.
    defaults = {option.replace(".", "_"): value for option, value in _users_choices().items()}
    arguments = ["run", str(APP_FOLDER / "streamlit_app.py"), *streamlit_options]
    cli.main(arguments, prog_name="streamlit", default_map={"run": defaults})
