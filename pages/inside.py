import streamlit as st

from banknote_lab.ui import shell
from banknote_lab.ui.panels import inside

session = shell.enter_page()
exchange = inside.current_exchange(session)

st.html(inside.NEVER_FADED)
inside.live_picture(session, exchange)
