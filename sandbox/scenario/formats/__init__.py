"""The declarations of the sandbox's own documents: what each field is called, holds and means.

A declaration is the only list of a format's fields. `parts` reads and writes by it, and
`json_schema` describes it to editors. What the fields mean together is for the modules above.

Every file that an earlier release wrote must still open, so a field may be added here but never
renamed, removed or made required.
"""
