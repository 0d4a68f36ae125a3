"""The Textual app. It draws a `Simulation`, and sends it commands.

From the top down, each part importing only from those below it:

- `app`: the edits, the files and the command bar, which dialogs reach as well as pages.
- `main_screen`: one page at a time, inside the `frame` of clock, tabs, lesson and bottom lines.
- `pages`, then `dialogs`, then `widgets`.
- `session`: the simulation and what the app knows about it, with no widget in it.

Data goes down as arguments. Requests come up as `messages`, or as a dialog's result.
"""
