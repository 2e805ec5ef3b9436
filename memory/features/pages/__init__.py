"""Reading and editing memory pages. People edit them by hand too, so the Markdown files are the source of truth."""
