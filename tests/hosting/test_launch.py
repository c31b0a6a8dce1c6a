import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# All but the server itself runs, and the options that it would get are printed.
PROGRAM = """
import json, sys
from streamlit import config
from streamlit.web import bootstrap
from banknote_lab.hosting.launch import start_app
options = lambda: {name: option.value for name, option in config.get_config_options().items()}
bootstrap.run = lambda *_: print(json.dumps(options(), default=str))
start_app(sys.argv[1:])
"""


@pytest.fixture
def launch(tmp_path):
    def options(home="", project="", flags=(), folder=tmp_path / "project", **variables):
        for name, text in (("home", home), ("project", project)):
            (tmp_path / name / ".streamlit").mkdir(parents=True)
            (tmp_path / name / ".streamlit" / "config.toml").write_text(text)
        variables |= dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path / "home"))
        environment = os.environ | variables | {"PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-c", PROGRAM, *flags]
        return json.loads(subprocess.check_output(command, cwd=folder, env=environment))

    return options


def test_flags_beat_variables_then_the_project_then_home_then_the_app(launch):
    options = launch(
        home="server.maxUploadSize = 1\nclient.toolbarMode = 'minimal'\nrunner.magicEnabled = true",
        project="server.maxUploadSize = 2\nserver.websocketPingInterval = 2\n"
        "client.disableDataExport = false\n"
        "theme.baseRadius = '2px'\ntheme.headingFontSizes = ['3rem', '2rem']",
        flags=["--theme.baseRadius", "4px"],
        STREAMLIT_SERVER_WEBSOCKET_PING_INTERVAL="3",
    )
    expected = {
        "server.address": "127.0.0.1",
        "client.toolbarMode": "minimal",
        "runner.magicEnabled": True,
        "server.maxUploadSize": 2,
        "client.disableDataExport": False,
        "server.websocketPingInterval": 3,
        "theme.baseRadius": "4px",
    }
    assert {name: options[name] for name in expected} == expected
    assert json.loads(options["theme.headingFontSizes"]) == ["3rem", "2rem"]


def test_home_also_wins_inside_the_apps_own_folder(launch):
    assert launch(home="server.maxUploadSize = 1", folder=ROOT)["server.maxUploadSize"] == 1


def test_the_apps_light_and_dark_colours_do_not_hide_the_users(launch):
    options = launch(project="[theme]\nprimaryColor = 'red'")
    assert options["theme.primaryColor"] == "red"
    assert not options["theme.light.primaryColor"] and not options["theme.dark.primaryColor"]
    assert options["theme.dark.backgroundColor"]


def test_a_dark_base_stays_dark_in_a_light_browser(launch):
    options = launch(home="[theme]\nbase = 'dark'")
    assert options["theme.light.backgroundColor"] == options["theme.dark.backgroundColor"] != ""


def test_a_broken_file_leaves_the_apps_options(launch):
    assert launch(project="[server")["server.address"] == "127.0.0.1"
