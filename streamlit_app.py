"""Banknote Lab. Start it with `streamlit run streamlit_app.py`."""

import streamlit as st

from banknote_lab.hosting.allocators import free_large_blocks_at_once
from banknote_lab.ui import shell
from nn.threads import hold_blas_to_one_thread

WITH_OWN_CAPTION = ("Home", "Inside")

# Results depend on the number of BLAS threads, and visitors train side by side.
hold_blas_to_one_thread()
free_large_blocks_at_once()

page = shell.navigation()
is_home = page.title == "Home"
st.set_page_config("Banknote Lab" if is_home else f"{page.title} · Banknote Lab")

session = shell.open_session(page.title)
shell.heading(
    session, "Banknote Lab" if is_home else page.title, page.title not in WITH_OWN_CAPTION
)
shell.notices(session, on_train_page=page.title == "Train")
page.run()
