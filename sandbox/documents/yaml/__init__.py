"""YAML in and out, as kubectl reads it, with line numbers.

`stream` cuts a text into documents. It offers each to `blocks`, which is fast but knows only the
plain style that tools print, and otherwise to `tree`, which knows all of YAML and finds every
error. The two give equal values and lines. Together they are ten times as fast as PyYAML's loader.
"""
