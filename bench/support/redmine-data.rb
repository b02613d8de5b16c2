# An invented team's project in Redmine: 30 issues, three versions, time entries, news and a wiki.
# Dates are relative to today, so that the same issues are overdue at every run.
today = Date.today
admin = User.current

people = [%w[Ana Ferreira], %w[Ben Okafor], %w[Chloe Martin], %w[Dev Patel]].map do |first, last|
  User.create!(login: first.downcase, firstname: first, lastname: last, mail: "#{first.downcase}@shop.example")
end
project = Project.create!(
  name: 'Web shop', identifier: 'web-shop', trackers: Tracker.all,
  description: 'The online tea shop: catalogue, checkout and the back office.'
)
Project.create!(name: 'Warehouse', identifier: 'warehouse', description: 'Stock, picking and carriers.')
Project.create!(name: 'Office IT', identifier: 'office-it', description: 'Laptops, accounts and the network.')
Member.create!(project: project, user: admin, roles: [Role.find_by_name('Manager')])
people.each { |user| Member.create!(project: project, user: user, roles: [Role.find_by_name('Developer')]) }
versions = { '2.0' => -10, '2.1' => 20, '3.0' => 75 }.map do |name, days|
  project.versions.create!(name: name, effective_date: today + days)
end
categories = %w[Checkout Catalogue Accounts].map { |name| project.issue_categories.create!(name: name) }

# Tracker, status, priority, subject, description.
issues = <<~ISSUES.lines(chomp: true).map { |line| line.split(' | ') }
  Bug | Closed | High | Basket empties after signing in | A guest's basket is not merged into the account's.
  Feature | Closed | Normal | Filter teas by origin | Add a filter for country and region to the listing.
  Bug | Closed | Normal | Password reset mail has a broken link | The link lacks the language prefix.
  Support | Closed | Low | Export last year's orders for the accountant | One CSV file for each quarter.
  Bug | Rejected | Low | Logo looks blurred on the receipt | Seen only on one thermal printer.
  Feature | Closed | Normal | Show brewing time on product pages | Minutes and water temperature, from the supplier's sheet.
  Bug | Resolved | Urgent | Card is charged twice on a slow connection | The Pay button stays enabled while the request is under way.
  Feature | In Progress | High | Gift cards | Sell gift cards, and accept them at checkout.
  Feature | In Progress | Normal | Generate gift card codes | Sixteen characters, with a check digit.
  Feature | New | Normal | Show the gift card balance in the account | With the date on which it expires.
  Bug | In Progress | High | VAT is rounded wrongly on invoices | Order 10482 has three lines at 4.99, and its invoice shows a total of 17.97 instead of 17.96.
  Bug | New | Normal | Search ignores accents | A search for "mate" does not find "Maté".
  Support | Feedback | Normal | Customer cannot download an invoice | The download stops at once in Safari.
  Feature | New | Low | Dark theme | Follow the setting of the operating system.
  Bug | New | High | Stock goes negative with two orders at once | Both orders read the stock before either writes it.
  Feature | In Progress | Normal | Monthly tea subscription | Customers choose a size, and can skip a month.
  Bug | Resolved | Normal | Postcodes with a space are refused | Affects the United Kingdom and the Netherlands.
  Feature | New | Normal | Add the company's VAT number to invoices | Trade customers need it for their tax returns.
  Support | New | Low | Update the returns policy | The period is 30 days from next month.
  Bug | Feedback | Normal | Product photos load slowly on phones | The listing loads each photo at its full size.
  Feature | New | High | Sign in with a passkey | Offer it after the next successful sign-in.
  Bug | New | Low | Newsletter box covers the footer | At widths below 400 pixels.
  Feature | New | Normal | Reviews with star ratings | Only from customers who have bought the tea.
  Support | In Progress | Normal | Renew the TLS certificate | It expires at the end of next month.
  Bug | New | Urgent | Discount code applies to shipping | WELCOME10 should reduce only the price of the goods.
  Feature | New | Low | Wish list | Customers can share it by a link.
  Bug | In Progress | Normal | Order history is sorted as text | Order 9999 comes after order 10000.
  Feature | New | Normal | Pick-up points at checkout | Show the five nearest to the postcode.
  Support | New | Normal | Give the new warehouse staff accounts | Three people start on Monday.
  Bug | New | Normal | Sitemap lists discontinued teas | Search engines report them as not found.
ISSUES
issues = issues.each_with_index.map do |(tracker, status, priority, subject, description), index|
  status = IssueStatus.find_by_name(status)
  Issue.create!(
    project: project, tracker: Tracker.find_by_name(tracker), priority: IssuePriority.find_by_name(priority),
    subject: subject, description: description, status: status, author: people[(index + 1) % 4],
    assigned_to: [*people, admin, nil][index % 6], category: categories[index % 3], fixed_version: versions[(index + 3) / 11 % 3],
    start_date: today - 30 + 2 * index, due_date: today - 22 + 2 * index, estimated_hours: 2 + index % 7,
    done_ratio: { 'New' => 0, 'In Progress' => 40, 'Feedback' => 70 }.fetch(status.name, 100)
  )
end
issues[8..9].each { |issue| issue.reload.update!(parent_issue_id: issues[7].id) }
rounding = issues[10]
IssueRelation.create!(issue_from: rounding, issue_to: issues[17], relation_type: 'relates')
[
  [people[0], 'I can reproduce it. The tax is rounded for each line, and then added up.', { done_ratio: 50 }],
  [people[1], 'The accountant says to round once, on the total of each tax rate.', { assigned_to: people[2] }],
  [people[2], 'A fix is on the branch vat-rounding, and needs a review.', { done_ratio: 80 }]
].each do |user, notes, changes|
  issue = Issue.find(rounding.id)
  issue.init_journal(user, notes)
  issue.update!(changes)
end
issues.first(12).each_with_index do |issue, index|
  TimeEntry.create!(
    issue: issue.reload, user: people[index % 4], author: admin, spent_on: today - 12 + index, hours: 0.75 * (1 + index % 5),
    activity: TimeEntryActivity.all[index % 2], comments: ['Analysis', 'Implementation and tests', 'Review'][index % 3]
  )
end
News.create!(
  project: project, author: people[0], title: 'Version 2.0 is live', summary: 'Filters by origin, and brewing times.',
  description: 'Thank you all. Please report anything unusual at checkout.'
)

page = WikiPage.new(wiki: project.reload.wiki, title: 'Wiki')
[%w[Tuesday 10:00], %w[Wednesday 10:00], %w[Thursday 14:00]].each_with_index do |(day, time), index|
  content = page.content || WikiContent.new(page: page)
  content.attributes = { author: people[index], comments: "Release on #{day}", text: <<~TEXT }
    h1. Team handbook

    We release every #{day} at #{time}. Nothing is released on a Friday.

    h2. Before a release

    # Merge only reviewed branches.
    # Run the checkout tests on staging.
    # Tell the warehouse about changes to orders.

    h2. Who to ask

    |_. Area |_. Person |
    | Checkout | Chloe Martin |
    | Catalogue | Ana Ferreira |
    | Accounts | Dev Patel |
  TEXT
  page.save_with_content(content) or raise 'The wiki page could not be saved.'
end
