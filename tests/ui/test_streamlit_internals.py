"""What is used of Streamlit's insides. Its frontend's are tried in tests/browser/test_shell.py."""

import dataclasses
import inspect
import re

from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.state import SafeSessionState, SessionState

from banknote_lab.paths import APP_FOLDER
from banknote_lab.ui import streamlit_internals


def parameters(function):
    return list(inspect.signature(function).parameters)[1:]


def test_streamlit_still_has_them():
    assert parameters(Runtime.is_active_session) == ["session_id"]
    assert parameters(Runtime.close_session) == ["session_id"]
    assert "Future" in Runtime.stopped.fget.__doc__
    assert parameters(MemoryUploadedFileManager.remove_file) == ["session_id", "file_id"]
    fields = {field.name for field in dataclasses.fields(ScriptRunContext)}
    assert fields >= {"session_id", "uploaded_file_mgr", "session_state", "fragment_storage"}
    state = SessionState()
    assert SafeSessionState(state, lambda: None)._state is state
    widgets = state._new_widget_state
    assert widgets.widget_metadata == widgets.states == state._old_state == {}


def test_no_other_page_or_panel_reaches_inside():
    private = re.compile(r"streamlit\.runtime|from streamlit import .*runtime|\bst\._|data-testid")
    files = [*APP_FOLDER.glob("pages/*.py"), *APP_FOLDER.glob("banknote_lab/ui/**/*.py")]
    reaching = [str(path) for path in files if private.search(path.read_text(encoding="utf-8"))]
    assert reaching == [streamlit_internals.__file__]
