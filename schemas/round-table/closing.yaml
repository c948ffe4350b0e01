type: object
additionalProperties: false
required: [points, conclusions, actions]
properties:
  points:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [id, status, reason]
      properties:
        id: {type: string}
        status: {enum: [open, settled]}
        reason: {type: string, minLength: 1, description: "one sentence: what settled it, or what would"}
  conclusions: {type: array, minItems: 1, maxItems: 7, items: {type: string, minLength: 1}}
  actions: {type: array, minItems: 1, maxItems: 7, items: {type: string, minLength: 1}}
