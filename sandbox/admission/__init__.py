"""What GKE Autopilot changes and refuses, as pure functions.

`admit.admit` is the way in. It picks the pod's envelope (`classes`), brings its sizes inside
(`sizing`), makes the other changes (`mutations`), and only then judges it (`restrictions`,
`objects`), as an API server runs its mutating webhooks before its validating ones.
"""
