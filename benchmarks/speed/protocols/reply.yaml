type: object
additionalProperties: false
required: [answer, claim, reasons]
properties:
  answer: {enum: [yes, no]}
  claim: {type: string, minLength: 1}
  reasons: {type: array, minItems: 1, maxItems: 5, items: {type: string, minLength: 1}}
