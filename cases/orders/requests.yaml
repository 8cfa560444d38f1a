# The requests and their labels are model-labelled.

# The items, prices and payment of an order.
- {expect: order_info, ask: "What did I buy in order 4417?"}
- {expect: order_info, ask: "How much was I charged for A-2291?"}
- {expect: order_info, ask: "List the items on order 7730, please."}
- {expect: order_info, ask: "Which card paid for order 1582?"}
- {expect: order_info, ask: "Remind me what size the jacket in 9046 was."}
- {expect: order_info, ask: "Was a discount applied to order 3365?"}
- {expect: order_info, ask: "I need the tax amount of order 6128 for my accountant."}
- {expect: order_info, ask: "How many mugs are on order 8853?"}
- {expect: order_info, ask: "What's the total for B-1174?"}
- {expect: order_info, ask: "Did I pick the blue or the green lamp in order 2609?"}
- {expect: order_info, ask: "Show me the receipt of purchase 5941."}
- {expect: order_info, ask: "What did delivery cost me on 7012?"}
- {expect: order_info, ask: "Check whether the batteries were part of order 4486."}
- {expect: order_info, ask: "Give me a price breakdown of 3197."}
- {expect: order_info, ask: "Can you tell me the billing name on order 6674?"}
- {expect: order_info, ask: "I forgot what's in order 1238."}

# Where a parcel is, and when it arrives.
- {expect: order_status, ask: "Where is my parcel for order 5520?"}
- {expect: order_status, ask: "Has 8841 shipped yet?"}
- {expect: order_status, ask: "When will order 2093 arrive?"}
- {expect: order_status, ask: "Track A-7765 for me."}
- {expect: order_status, ask: "It's been a week and nothing came. Order 3318."}
- {expect: order_status, ask: "Is order 9902 out for delivery today?"}
- {expect: order_status, ask: "Which courier is carrying 4150?"}
- {expect: order_status, ask: "Will 6437 get here before Friday?"}
- {expect: order_status, ask: "I'd like the tracking number of order 1786."}
- {expect: order_status, ask: "Did order 7259 leave the warehouse?"}
- {expect: order_status, ask: "Is my package stuck in customs? The number is 3044."}
- {expect: order_status, ask: "Any news on the delivery of B-5613?"}
- {expect: order_status, ask: "Was order 8370 dropped off already?"}
- {expect: order_status, ask: "How far away is the van with 2925?"}
- {expect: order_status, ask: "Still waiting on 6081. What's going on?"}
- {expect: order_status, ask: "What day should I stay home for order 4792?"}

# Cancels an order that has not been sent.
- {expect: order_void, ask: "Cancel order 6215."}
- {expect: order_void, ask: "I changed my mind, don't send 3870."}
- {expect: order_void, ask: "Please stop order 9134 before it ships."}
- {expect: order_void, ask: "I placed 2458 twice by accident. Drop that one."}
- {expect: order_void, ask: "Call off A-8026, I found it cheaper elsewhere."}
- {expect: order_void, ask: "My son ordered 5391 without asking me. Undo it."}
- {expect: order_void, ask: "I no longer want order 7643, which I placed an hour ago."}
- {expect: order_void, ask: "Scrap 1907, please."}
- {expect: order_void, ask: "Can you withdraw my purchase 4568 while it's still being packed?"}
- {expect: order_void, ask: "Don't go ahead with order 8219."}
- {expect: order_void, ask: "I clicked buy by mistake just now, number 3752."}
- {expect: order_void, ask: "The party is off, so B-6490 needs cancelling."}
- {expect: order_void, ask: "Take order 2836 out of the queue for good."}
- {expect: order_void, ask: "Abort 9577."}
- {expect: order_void, ask: "I'd like to back out of order 1063 before you dispatch it."}
- {expect: order_void, ask: "Forget about 5204, I don't need it sent."}

# Starts the return of goods that have arrived.
- {expect: order_rma, ask: "I want to return the shoes from order 7381."}
- {expect: order_rma, ask: "The kettle in 2647 arrived broken and I'd like to send it back."}
- {expect: order_rma, ask: "Order 9815 came, but the shirt is too small. Take it back, please."}
- {expect: order_rma, ask: "Give me a return label for A-4039."}
- {expect: order_rma, ask: "You delivered the wrong colour in 6952, so it's going back."}
- {expect: order_rma, ask: "Start a return for order 1470."}
- {expect: order_rma, ask: "The headphones I got with 8526 don't work. I'll post them back for a refund."}
- {expect: order_rma, ask: "I opened 3683 and don't like the rug. Can you collect it?"}
- {expect: order_rma, ask: "Exchange the boots that came in order 5108."}
- {expect: order_rma, ask: "B-7294 was delivered with a cracked screen. I don't want to keep it."}
- {expect: order_rma, ask: "I received two chairs in 4821 and need to ship one back."}
- {expect: order_rma, ask: "The dress from order 2360 doesn't suit me. Refund it once you have it again."}
- {expect: order_rma, ask: "Please arrange a pickup of the faulty heater from 9648."}
- {expect: order_rma, ask: "The gift in order 1755 was unwanted and is still in its box."}
- {expect: order_rma, ask: "I tried on the coat from 6503 and it has to go back."}
- {expect: order_rma, ask: "Book a return: order 8197, item damaged in transit."}

# The shop's policies and how-to articles.
- {expect: kb_query, ask: "Do you ship to Norway?"}
- {expect: kb_query, ask: "What is your returns policy?"}
- {expect: kb_query, ask: "Which payment methods do you accept?"}
- {expect: kb_query, ask: "How long is the warranty on electronics?"}
- {expect: kb_query, ask: "How do I reset my password?"}
- {expect: kb_query, ask: "Is there a student discount?"}
- {expect: kb_query, ask: "What's the minimum spend for free delivery?"}
- {expect: kb_query, ask: "Do gift cards expire?"}
- {expect: kb_query, ask: "How does the loyalty programme work?"}
- {expect: kb_query, ask: "Can things be gift wrapped?"}
- {expect: kb_query, ask: "Where can I find your size guide?"}
- {expect: kb_query, ask: "Do you match competitors' prices?"}
- {expect: kb_query, ask: "How do I unsubscribe from the newsletter?"}
- {expect: kb_query, ask: "Are you open on public holidays?"}
- {expect: kb_query, ask: "Is your packaging recyclable?"}
- {expect: kb_query, ask: "Can I pay in instalments?"}

# Passes a matter to the staff.
- {expect: ticket_new, ask: "I want to speak to a human."}
- {expect: ticket_new, ask: "Please have a manager phone me."}
- {expect: ticket_new, ask: "Your driver was rude and I wish to complain."}
- {expect: ticket_new, ask: "Someone has hacked my account. Get your staff on it."}
- {expect: ticket_new, ask: "Escalate this, I've had enough of the bot."}
- {expect: ticket_new, ask: "Your checkout page crashes. Pass that on to your developers."}
- {expect: ticket_new, ask: "Open a support case about my missing loyalty points."}
- {expect: ticket_new, ask: "I need a person from billing to email me."}
- {expect: ticket_new, ask: "Log a formal complaint about your misleading advert."}
- {expect: ticket_new, ask: "Can somebody on your team get back to me about a wholesale deal?"}
- {expect: ticket_new, ask: "Report to your people that the app logs me out all the time."}
- {expect: ticket_new, ask: "Put me through to customer care."}
- {expect: ticket_new, ask: "I'm a journalist and would like your press office to contact me."}
- {expect: ticket_new, ask: "Tell a supervisor that nobody answered my last three emails."}
- {expect: ticket_new, ask: "Raise a request to have all my personal data erased."}
- {expect: ticket_new, ask: "Flag to your staff that a product photo is offensive."}

# No tool is needed.
- {expect: none, ask: "Thanks, that's all for today."}
- {expect: none, ask: "Good morning!"}
- {expect: none, ask: "You've been very helpful."}
- {expect: none, ask: "Never mind, bye."}
