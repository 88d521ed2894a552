AUDIT (name positive_amounts);

SELECT id FROM @this_model WHERE gross < 0;
