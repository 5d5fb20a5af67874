name: ad-buys
locale: en_US
fields:
  contract_num: {type: identifier}
  advertiser: {type: text}
  gross_amount: {type: amount}
  flight_from: {type: date}
  flight_to: {type: date}
