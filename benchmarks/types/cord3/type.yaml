name: cord3
fields:
  menu: {type: text, many: true}
  quantity: {type: text, many: true}
  price: {type: text, many: true}
