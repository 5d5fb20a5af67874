name: sroie
locale: en_MY
fields:
  company: {type: text}
  date: {type: date}
  address: {type: address}
  total: {type: amount}
