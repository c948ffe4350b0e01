inputs:
  brief: Keep invoices in a shared bucket.
replies:
  review: {approve: true, concerns: []}

tests:
  - name: a majority with security in it approves
    replies:
      product: {approve: false}
    expect:
      that: verdicts.decision.approved

  - name: security outvotes the other two
    replies:
      security: {approve: false, concerns: [The bucket breaks POL-1.]}
    expect:
      that:
        - not verdicts.decision.approved
        - ledger[0].annotations[0].status == 'policy found'

  - name: nothing is approved while security is absent
    replies:
      security: {$fail: no answer}
    expect:
      that: verdicts.decision.vetoed_by == ['security']

  - name: an invented policy is sent back
    replies:
      operations: [{concerns: [It breaks POL-9.]}, {concerns: [It breaks POL-2.]}]
    expect:
      calls: {operations: 2}
      prompts:
        review.operations/2: {contains: There is no policy POL-9.}
