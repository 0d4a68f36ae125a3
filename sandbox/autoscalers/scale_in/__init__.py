"""Scale-in: which nodes are unneeded, and which of those go now."""
