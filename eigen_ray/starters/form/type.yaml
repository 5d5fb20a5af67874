name: form
fields:
  header: {type: text, many: true}
  question: {type: text, many: true}
  answer: {type: text, many: true}
