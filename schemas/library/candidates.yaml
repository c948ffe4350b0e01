type: object
additionalProperties: false
required: [candidates]
properties:
  candidates: {type: array, minItems: 1, items: {type: string, minLength: 1}}
