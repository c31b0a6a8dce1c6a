from banknote_lab.ui import shell, widgets
from banknote_lab.ui.panels.inside import PANELS

session = shell.enter_page()
run = shell.require_run(session, "Looking inside needs a training run and its rows.")

name, tab = widgets.open_tab(session, "inside")
with tab:
    PANELS[name](session, run)

shell.next_steps(train="Train another network", data="Try another table")
