name: skeleton
# locale: en_GB  # Settles dates such as 03/04/2024, and numbers such as 1.234.
fields:
  # Types: text, date, amount, number, integer, identifier, phone, url, address, measurement.
  # Add `many: true` to a field that a document may have several of.
  date: {type: date}
  total: {type: amount}
