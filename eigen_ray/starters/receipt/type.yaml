name: receipt
# locale: en_GB  # Settles dates such as 03/04/2024, and numbers such as 1.234.
fields:
  company: {type: text}
  date: {type: date}
  address: {type: address}
  subtotal: {type: amount}
  tax: {type: amount}
  total: {type: amount}
tables:
  items:
    description: {type: text}
    amount: {type: amount}
