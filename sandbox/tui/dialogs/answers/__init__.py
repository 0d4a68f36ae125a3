"""The dialogs that answer a question: what is this, why, what would fix it, and what if."""
