name: paystub
# locale: en_US  # Settles dates such as 03/04/2024, and numbers such as 1.234.
fields:
  employer: {type: text}
  employee: {type: text}
  employee_id: {type: identifier}
  period_start: {type: date}
  period_end: {type: date}
  pay_date: {type: date}
  gross_pay: {type: amount}
  total_deductions: {type: amount}
  net_pay: {type: amount}
tables:
  earnings:
    description: {type: text}
    hours: {type: number}
    rate: {type: amount}
    amount: {type: amount}
  deductions:
    description: {type: text}
    amount: {type: amount}
