"""A visitor's steps, without a browser."""

import json

from streamlit.testing.v1 import AppTest

from banknote_lab.paths import APP_FOLDER
from banknote_lab.ui.state.links import read_link
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.uploads import Upload

DIVERGING = {"solver": "sgd", "learning_rate": 1000, "scaling": "none", "penalty": 0}


def settle(session):
    session.catch_up()
    while job := session.jobs.get("train"):
        assert job.wait(60)
        session.catch_up()
    return session


def visit(**query):
    return settle(Session.of_link(read_link(query)))


def train_with(session, **changes):
    session.train(session.settings.changed(**changes))
    return settle(session)


def train_preset(session, name):
    session.table.pick_preset(name)
    session.train()
    return settle(session)


def reread(session, upload):
    if dataset := upload.fresh_dataset():
        session.use(dataset, upload)
    return settle(session)


def upload_to(session, path):
    upload = Upload(path.name, path.read_bytes())
    reread(session, upload)
    return upload


def open_app(**query):
    app = AppTest.from_file(str(APP_FOLDER / "streamlit_app.py"), default_timeout=60)
    app.query_params.update(query)
    app.run()
    settle(app.session_state.session)
    return app


def show(app, page):
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception, (page, app.exception[0].message, app.exception[0].stack_trace)
    assert app.title[0].value == ("Banknote Lab" if page == "home" else page.title())
    return app


def words(app):
    kinds = (app.markdown, app.caption, app.info, app.warning, app.error)
    return " ".join(element.value for kind in kinds for element in kind)


def chart(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)


def labelled(widgets, label):
    [found] = [widget for widget in widgets if widget.label == label]
    return found
