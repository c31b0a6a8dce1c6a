from banknote_lab.ui import shell, widgets
from banknote_lab.ui.panels.evaluate import PANELS, headline
from banknote_lab.ui.panels.handover import report_button
from banknote_lab.ui.panels.model_files import scorecard
from banknote_lab.ui.panels.threshold import threshold_controls

session = shell.enter_page()
if session.table.loaded:
    scorecard(session.table.loaded)
run = shell.require_run(session, "Evaluation needs test rows.")

headline(session)
threshold_controls(session, run)
name, tab = widgets.open_tab(session, "evaluate")
with tab:
    PANELS[name](session, run)

report_button(session)
shell.next_steps(classify=f"Classify a {run.task.noun}", compare="Improve the model")
