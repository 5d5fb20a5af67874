name: lab-report
fields:
  field: {type: text, many: true}  # A caption, such as "Patient:".
  value: {type: text, many: true}  # What a caption introduces.
  text: {type: text, many: true}  # Remarks in prose.
tables:
  results:
    test: {type: text}
    result: {type: measurement}
    unit: {type: text}
    range: {type: measurement}
