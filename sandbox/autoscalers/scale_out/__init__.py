"""Scale-out: which pool grows, by how much, and why the others do not."""
