"""The autoscaler's reasons in words. Events, explanations and phase reports all share these."""
