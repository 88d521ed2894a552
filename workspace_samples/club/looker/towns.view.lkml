view: towns {
  sql_table_name: reports.town_income ;;

  dimension: town {
    primary_key: yes
  }

  measure: total_income {
    type: sum
    sql: ${TABLE}.income ;;
  }
}
