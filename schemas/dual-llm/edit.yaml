type: object
additionalProperties: false
required: [decisive, unsettled, answer]
properties:
  decisive:
    type: array
    description: every point that was graded decisive
    items:
      type: object
      additionalProperties: false
      required: [id, status, reason]
      properties:
        id: {type: string}
        status: {enum: [built_in, refuted, choice]}
        reason: {type: string, description: "if refuted, what shows it wrong; else empty"}
  unsettled:
    type: array
    description: every objection that the advisers left unsettled
    items:
      type: object
      additionalProperties: false
      required: [id, status, reason]
      properties:
        id: {type: string}
        status: {enum: [choice, worked_out, too_small]}
        reason: {type: string, description: a few words}
  answer: {type: string, minLength: 1, description: "all that the person reads, in Markdown"}
