- id: eventb-check
  name: Check the Event-B model
  description: Fails on static errors, and on open proof obligations that no baseline accepts.
  language: python
  entry: eventb-repair check
  # The project, then any options. A model is checked as a whole, so it is given no file names.
  args: [.]
  pass_filenames: false
  files: (?i)\.(bu[mc]x?|eventb|txt|bp[os]|tul|dtf|zip|json)$
