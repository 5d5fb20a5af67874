name: cord-rows
fields:
  subtotal: {type: amount}
  tax: {type: amount}
  total: {type: amount}
tables:
  items:
    description: {type: text}
    amount: {type: amount}
