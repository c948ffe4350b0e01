type: object
additionalProperties: false
required: [summary, contradictions, bypasses]
properties:
  summary: {type: string, minLength: 1}
  contradictions:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [first, second, type, conflict, impact, question]
      properties:
        first: &claim
          type: object
          additionalProperties: false
          required: [source, quote, claim]
          properties:
            source: {enum: [a, b, brief]}
            quote: {type: string, minLength: 1}
            claim: {type: string, minLength: 1, description: restated in one sentence}
        second: *claim
        type: {enum: [factual, logical, constraint, priority]}
        conflict: {type: string, minLength: 1, description: why both cannot stand}
        impact: {type: string, minLength: 1, description: what is at stake for the user}
        question: {type: string, minLength: 1, description: "for the user, to settle it; readable on its own"}
  bypasses:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [kind, source, quote, rule, rule_id, how]
      properties:
        kind: {enum: [diluted_constraint, changed_metric, broken_prohibition]}
        source: {enum: [a, b], description: whose position does it}
        quote: {type: string, minLength: 1, description: from that position}
        rule: {type: string, minLength: 1, description: "what is bypassed, in the brief's words"}
        rule_id:
          enum: "{{ rules | map(attribute='id') | list + ['none'] }}"
        how: {type: string, minLength: 1}
