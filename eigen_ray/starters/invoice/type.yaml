name: invoice
# locale: fr_FR  # Settles dates such as 03/04/2024, and numbers such as 1.234.
fields:
  invoice_number: {type: identifier}
  invoice_date: {type: date}
  due_date: {type: date}
  subtotal: {type: amount}
  tax: {type: amount}
  total: {type: amount}
tables:
  items:
    description: {type: text}
    quantity: {type: number}
    unit_price: {type: amount}
    amount: {type: amount}
