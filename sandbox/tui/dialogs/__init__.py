"""The screens that open over a page.

Each takes its data as arguments and dismisses with its result, which is None if it was cancelled.
One whose result may be refused posts a `Request`, and stays open until that is accepted.
"""
