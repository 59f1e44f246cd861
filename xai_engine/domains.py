"""The kinds of data. Each has a package of its name here, in `knowledgebase` and in `assistant`."""

# In the order in which they are asked whether some data is theirs.
DOMAINS = ("tables", "netlists", "handwriting")
