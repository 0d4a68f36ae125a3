"""What pages and dialogs are built from."""
