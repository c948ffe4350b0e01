protorun: 1
name: objections
seats: {a: {}, b: {}}
rounds:
  - id: object
    ask: [a, b]
    prompt: Object.
    output: {type: object, properties: {objections: {type: array, items: {type: string}}}}
    ledger:
      objection: {at: objections, prefix: O}
  - id: account
    ask: [a, b]
    sees:
      due: {from: ledger}
    prompt: "{{ due }}"
    output:
      type: object
      properties:
        fates:
          type: array
          items: {type: object, properties: {id: {type: string}, status: {type: string}}}
    accounts:
      - {for: due, at: fates}
