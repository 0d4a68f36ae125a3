"""Why nodes stay and pods wait, and what would change that.

`causes` groups the blockers by what is to blame, and `changes` proposes fixes for each cause.
Neither runs anything: `simulation.fixes` tries the fixes on copies, and returns the values in
`findings`. `wording` and `report` put those into words.
"""
