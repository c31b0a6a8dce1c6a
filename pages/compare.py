from banknote_lab.ui import shell, widgets
from banknote_lab.ui.panels.compare import PANELS

session = shell.enter_page()
run = shell.require_run(session, "Comparing needs rows to train and test on.")

name, tab = widgets.open_tab(session, "compare")
with tab:
    PANELS[name](session, run)

shell.next_steps(train="Change the settings", evaluate="Evaluate the current run")
