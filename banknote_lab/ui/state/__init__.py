"""What the app remembers of a visitor. Nothing here knows of Streamlit.

Each choice has one owner: the visitor (`Session`), a table (`Workspace`) or a run (`LoggedRun`).
Everything else on a page is derived from those, so there is nothing to reset.
"""
