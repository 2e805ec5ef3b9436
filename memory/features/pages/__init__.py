"""Reading and editing memory pages. They are Markdown files that people also edit by hand, and no store copies them."""
