name: invoices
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
