"""Objects in and out of a running cluster: applied, admitted, found, shown and deleted."""
