import pytest

from tests.ui.visits import open_app


@pytest.fixture
def app():
    return open_app()


@pytest.fixture
def session(app):
    return app.session_state.session
