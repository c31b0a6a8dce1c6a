"""Banknote Lab. Start it with `streamlit run streamlit_app.py`."""

from banknote_lab.hosting.allocators import free_large_blocks_at_once
from banknote_lab.ui import shell
from nn.threads import hold_blas_to_one_thread

# Results depend on the number of BLAS threads, and visitors train side by side.
hold_blas_to_one_thread()
free_large_blocks_at_once()

page = shell.navigation()
# No name here may refer to a visitor's session: this module lives on until the next script runs.
shell.surround(page.title)
page.run()
