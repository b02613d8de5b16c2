# Runs Debian's Redmine on loopback, with a new database: `ruby redmine-server.rb <port> <admin's password>`.
# redmine.mjs prepares the folder and the environment.
require '/usr/share/redmine/config/environment'
require 'rack/handler/webrick'

port, password = ARGV

ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.execute('PRAGMA synchronous = OFF')
ActiveRecord::MigrationContext.new(Rails.root.join('db/migrate').to_s, ActiveRecord::SchemaMigration).migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('en')
Setting.notified_events = []
User.current = User.find_by_login('admin')
User.current.update!(password: password, must_change_passwd: false)
require_relative 'redmine-data'

options = { Host: '127.0.0.1', Port: port, AccessLog: [], Logger: WEBrick::Log.new($stderr, WEBrick::Log::WARN) }
$stdout.sync = true
Rack::Handler::WEBrick.run(Rails.application, **options, StartCallback: -> { puts 'Listening' })
