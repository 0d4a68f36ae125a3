"""Autoscalers: all that decides when nodes come and go.

The engine knows `protocol`, and gets an autoscaler from `autoscaler.new_autoscaler`. A profile
(`profiles`) is a set of ordered lists of rules, whose forms are in `rules`. In `scale_in` and
`scale_out` only the module `acting` changes anything; the others plan, so an explanation can call
them too. Nothing here makes a sentence about a decision: `explain` words the values.
"""
